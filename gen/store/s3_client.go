package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

// newS3Client follows the usual AWS settings. The SDK reads the process's own
// environment, so those that say where and who are passed on from environ.
func newS3Client(ctx context.Context, environ environment, timeout time.Duration) (*s3.Client, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(cmp.Or(environ.get("AWS_REGION"), environ.get("AWS_DEFAULT_REGION"))),
		config.WithDefaultRegion("us-east-1"), // whose reply names the bucket's real region
		config.WithLogger(logging.Nop{}),
		config.WithRetryer(newS3Retryer),
		config.WithHTTPClient(newS3Transport(timeout)),
	}
	id := environ.get("AWS_ACCESS_KEY_ID")
	secret := environ.get("AWS_SECRET_ACCESS_KEY")
	if id != "" && secret != "" {
		provider := credentials.NewStaticCredentialsProvider(id, secret, environ.get("AWS_SESSION_TOKEN"))
		options = append(options, config.WithCredentialsProvider(provider))
	}
	if strings.EqualFold(environ.get("AWS_EC2_METADATA_DISABLED"), "true") {
		options = append(options, config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot use the AWS settings: %w", err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, "+
			"or read a public site at its https:// address (%w)", err)
	}
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		endpoint := cmp.Or(environ.get("AWS_ENDPOINT_URL_S3"), aws.ToString(o.BaseEndpoint), environ.get("AWS_ENDPOINT_URL"))
		if endpoint == "" {
			return
		}
		// Other servers often lack a host name per bucket, and the newer checksums.
		o.BaseEndpoint = &endpoint
		o.UsePathStyle = true
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	}), nil
}

func newS3Transport(timeout time.Duration) *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTimeout(10 * timeout).WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = 2 * parallelism
		t.ResponseHeaderTimeout = timeout
	})
}

func newS3Retryer() aws.Retryer {
	return awsretry.NewStandard(func(o *awsretry.StandardOptions) {
		o.MaxAttempts = maxAttempts
		o.RateLimiter = ratelimit.None
		o.Backoff = awsretry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			return backoff(attempt), nil
		})
		// R2 answers 429 to quick writes of one key.
		tooMany := awsretry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusTooManyRequests: {}}}
		o.Retryables = append(o.Retryables, tooMany)
	})
}

func s3Code(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}

func s3Status(err error) int {
	if failure, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return failure.HTTPStatusCode()
	}
	return 0
}

// regionNamedBy is the bucket's region, if a failed request's reply gave it.
func regionNamedBy(err error) string {
	if failure, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return failure.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// explain adds the file and the next step to an error of the SDK.
func (s *bucketState) explain(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	advice := "run the command again, and check AWS_ENDPOINT_URL and AWS_REGION if it still fails"
	code := s3Code(err)
	switch {
	case code == "NoSuchBucket":
		advice = "create the bucket, or correct its name"
	case code == "InvalidAccessKeyId" || code == "SignatureDoesNotMatch" || code == "ExpiredToken":
		advice = "check the AWS credentials"
	case s3Status(err) == http.StatusForbidden:
		advice = "the credentials need s3:ListBucket and s3:GetObject, and to write also s3:PutObject and s3:DeleteObject"
	}
	return fmt.Errorf("cannot %s %s/%s: %w; %s", verb, s.bucket, name, briefError{err}, advice)
}

// briefError shows the server's answer without the SDK's account of the request.
type briefError struct{ error }

func (e briefError) Unwrap() error { return e.error }

func (e briefError) Error() string {
	if failure, ok := errors.AsType[smithy.APIError](e.error); ok {
		message := strings.TrimSuffix(failure.ErrorMessage(), ".")
		return fmt.Sprintf("%d %s: %s", s3Status(e.error), failure.ErrorCode(), message)
	}
	return withoutURL(e.error).Error()
}
